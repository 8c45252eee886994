# One statically linked binary in an otherwise empty image.
#
#   docker build -t reseat:0.3.0 .

ARG BUILD_IMAGE=docker.io/library/rust:1.95-bookworm
ARG RUNTIME_IMAGE=scratch

FROM ${BUILD_IMAGE} AS build
# The cargo profile: `dev` compiles sooner and runs slower.
ARG PROFILE=release
WORKDIR /src
COPY . .
# The two caches keep downloaded and compiled dependencies between builds. The touch is for cargo,
# which judges by timestamps and could take another checkout's cached build for this one's.
# Naming the target keeps static linking away from procedural macros, which cannot have it.
RUN --mount=type=cache,id=reseat-registry,target=/usr/local/cargo/registry \
    --mount=type=cache,id=reseat-target,target=/cache \
    touch src/lib.rs src/main.rs crates/*/src/lib.rs && \
    RUSTFLAGS="-C target-feature=+crt-static" cargo install --locked --path . --root /out \
      --profile "${PROFILE}" --target "$(rustc --print host-tuple)" --target-dir /cache && \
    install -D -m 644 LICENSE /out/licenses/LICENSE

FROM ${RUNTIME_IMAGE}
LABEL org.opencontainers.image.title="reseat" \
      org.opencontainers.image.description="Gives a Kubernetes stateful pod a new disk, safely and with undo" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /out/licenses /licenses
COPY --from=build /out/bin/reseat /usr/local/bin/reseat
# A number, because the chart names no user and asks the kubelet to check that this is not root.
USER 65532:65532
EXPOSE 8443
ENTRYPOINT ["/usr/local/bin/reseat"]
CMD ["run"]
