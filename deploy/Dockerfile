# `npm run images` builds this once for each role, with that role's staged files as the context.
# The base needs glibc with its librt, /usr/bin/env, and Node on PATH.
ARG BASE=docker.io/library/node:24-slim

FROM ${BASE} AS common
COPY root/ /
ARG VERSION
LABEL org.opencontainers.image.version="${VERSION}" \
      org.opencontainers.image.licenses="Apache-2.0"
ENV GEMINGA_BIND=0.0.0.0
# A number, so that Kubernetes can check runAsNonRoot.
USER 1000:1000
ENTRYPOINT ["geminga"]

FROM common AS broker
LABEL org.opencontainers.image.title="geminga-broker" \
      org.opencontainers.image.description="Geminga's broker, and its client commands"
EXPOSE 6650 6660 8080
CMD ["broker"]

FROM common AS operator
LABEL org.opencontainers.image.title="geminga-operator" \
      org.opencontainers.image.description="Geminga's Kubernetes operator"
CMD ["operator"]

# Last, because some builders run every stage before their target, and only this context has volumes/.
FROM common AS bookie
LABEL org.opencontainers.image.title="geminga-bookie" \
      org.opencontainers.image.description="Geminga's storage server"
COPY --chown=1000:1000 volumes/ /var/lib/geminga/
ENV GEMINGA_DATA_DIR=/var/lib/geminga/data \
    GEMINGA_JOURNAL_DIR=/var/lib/geminga/journal
EXPOSE 3181 8000
CMD ["bookie"]
