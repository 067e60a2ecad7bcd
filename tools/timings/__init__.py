"""What is made from times that were measured on a GPU."""
