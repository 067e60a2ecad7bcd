project('unedited', 'c')
executable('app', 'sgemm.c', dependencies: dependency('cuda', modules: ['cublas', 'cudart']))
