name: Elasticsearch in Docker

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        elasticsearch: [8.19.4, 9.1.4]
    env:
      COMPOSE_FILE: docker/compose.yaml
      ELASTICSEARCH_VERSION: ${{ matrix.elasticsearch }}
      LABELKIN_TEST_URL: http://127.0.0.1:9200
      LABELKIN_TOKEN: only-for-this-run-${{ github.run_id }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      - name: Start Elasticsearch
        run: docker compose up --wait elasticsearch

      - name: Run the cluster tests
        run: make test ARGS="-m cluster"

      - name: Do the main job in the image, as a user other than root
        run: |
          docker compose build labelkin
          test "$(docker compose run --rm --no-TTY --entrypoint id labelkin -u)" != 0
          URL=http://elasticsearch:9200 bash .ci/main-job docker compose run --rm --no-TTY labelkin

      - name: Check the dense_vector mapping and a k-NN query
        run: |
          labels="$LABELKIN_TEST_URL/labelkin-smoke-labels-*"
          curl -fsS "$labels/_mapping" | jq -e '.[].mappings.properties.vector.type == "dense_vector"'
          curl -fsS "$labels/_search?q=id:asthma" |
            jq '{knn: {field: "vector", query_vector: .hits.hits[0]._source.vector, k: 1}}' |
            curl -fsS "$labels/_search" --json @- |
            jq -e '.hits.hits[0]._source.id == "asthma"'

      - name: Ask the service
        run: |
          docker compose up --wait labelkin
          curl -fsS http://127.0.0.1:8470/smoke/_suggest_labels \
            --header "X-Labelkin-Token: $LABELKIN_TOKEN" --json '{"text": "Asthma and wheeze in mice"}' |
            jq -e 'any(.labels[]; .id == "asthma")'

      - name: Show the logs
        if: failure()
        run: docker compose logs
