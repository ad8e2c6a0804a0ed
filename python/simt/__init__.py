"""The Python side of simt, a software SIMT GPU simulator."""

# Every Python that runs under the `simt` command imports this file as it starts, so it must stay quick to import.
