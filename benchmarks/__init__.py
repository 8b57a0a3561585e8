"""kvtest beside a real kube-apiserver and kmock, in one run: `make bench`. See docs/benchmarks.md."""
