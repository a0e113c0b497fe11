# A Kasm Workspaces image that runs one scenario on the session's own desktop.
# In a clone, after `make build`:
#   docker build -f examples/ci/kasm/Dockerfile -t kasmstar-workspace .
# In an unpacked release archive, add --build-arg BINARY=kasmstar.
FROM kasmweb/core-ubuntu-noble:1.18.0
USER root

# galculator stands for the app under test.
RUN apt-get update \
    && apt-get install -y --no-install-recommends at-spi2-core galculator \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o 1000 /testbench/out
ARG BINARY=bin/kasmstar
COPY $BINARY /usr/local/bin/kasmstar
COPY examples/calculator.star /testbench/scenario.star
COPY --chmod=755 examples/ci/kasm/custom_startup.sh /dockerstartup/custom_startup.sh

ENV KASM_RUNTIME_SCENARIO=/testbench/scenario.star KASM_RUNTIME_RUNNER_DESKTOP=attach
USER 1000
