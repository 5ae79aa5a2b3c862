# Build from the top of the checkout: docker build --file docker/Dockerfile --tag labelkin .
FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/labelkin \
    && /opt/labelkin/bin/pip install --no-cache-dir --only-binary :all: /source

FROM python:3.11-slim
# LightGBM needs libgomp.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home --home-dir /data labelkin
COPY --from=build /opt/labelkin /opt/labelkin
# The installation is read-only to this user, so numba keeps its compiled loops in the volume.
ENV PATH=/opt/labelkin/bin:$PATH \
    LABELKIN_HOME=/data/collections \
    NUMBA_CACHE_DIR=/data/numba
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8470
HEALTHCHECK --start-period=60s --interval=10s --timeout=10s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8470/_health')"]
ENTRYPOINT ["labelkin"]
CMD ["serve", "--host", "0.0.0.0"]
