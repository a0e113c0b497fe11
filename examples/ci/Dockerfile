# kasmstar with what private desktops, pages, OCR and video need.
# In a clone, after `make build`:  docker build -f examples/ci/Dockerfile -t kasmstar .
# In an unpacked release archive:  docker build -f examples/ci/Dockerfile -t kasmstar --build-arg BINARY=kasmstar .
# Build your own image FROM it, adding the app under test.

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        xvfb dbus at-spi2-core openbox fonts-dejavu-core adwaita-icon-theme \
        chromium tesseract-ocr tesseract-ocr-eng ffmpeg ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -m 1777 /tmp/.X11-unix \
    && useradd --create-home --uid 1000 tester \
    && install -d -o tester /tests
ARG BINARY=bin/kasmstar
COPY $BINARY /usr/local/bin/kasmstar

# A container's default seccomp profile does not let Chromium make its sandbox.
ENV LANG=C.UTF-8 KASM_RUNTIME_RUNNER_NO_SANDBOX=true
USER 1000
WORKDIR /tests
ENTRYPOINT ["kasmstar"]
