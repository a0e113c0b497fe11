# A Kasm Workspaces image that runs one scenario on the session's own desktop.
# From the top of the checkout, after `make build`:
#   docker build -f examples/ci/kasm/Dockerfile -t kasmstar-workspace .
FROM kasmweb/core-ubuntu-noble:1.18.0
USER root

# galculator stands for the app under test.
RUN apt-get update \
    && apt-get install -y --no-install-recommends at-spi2-core galculator \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o 1000 /testbench/out
COPY bin/kasmstar /usr/local/bin/kasmstar
COPY examples/calculator.star /testbench/scenario.star
COPY --chmod=755 examples/ci/kasm/custom_startup.sh /dockerstartup/custom_startup.sh

ENV KASM_RUNTIME_SCENARIO=/testbench/scenario.star KASM_RUNTIME_RUNNER_DESKTOP=attach
USER 1000
