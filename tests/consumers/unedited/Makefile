# The flags come before the objects, and NVIDIA's folder before both.
CPPFLAGS += -I$(CUDA_HOME)/include
LDLIBS = -lcublas -lcublasLt -lcudart

app: app.o
	$(CC) -L$(CUDA_HOME)/lib64 $(LDFLAGS) $^ $(LDLIBS) -o $@

app.o: $(EXAMPLE)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c $< -o $@
