# Two CUDA files that share device functions and variables, built as a course of 2014 would.
NVCC = nvcc
NVCCFLAGS = -O2 -gencode arch=compute_20,code=sm_20 -gencode arch=compute_35,code=sm_35 -Xcompiler -Wall

program: main.o libshapes.a
	$(NVCC) -arch=sm_35 -dlink main.o -L. -lshapes -o device.o
	$(NVCC) -arch=sm_35 main.o device.o -L. -lshapes -lcudart -lcudadevrt -o $@

libshapes.a: shapes.o
	$(NVCC) -lib $^ -o $@

%.o: %.cu
	$(NVCC) $(NVCCFLAGS) -MMD -MP -dc $<

-include main.d shapes.d
