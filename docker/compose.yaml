# Elasticsearch and the service, on this machine's loopback only. The service needs LABELKIN_TOKEN.
name: labelkin

services:
  elasticsearch:
    image: elasticsearch:${ELASTICSEARCH_VERSION:-9.1.4}
    environment:
      discovery.type: single-node
      # For trying things out. A production cluster keeps its security on.
      xpack.security.enabled: "false"
      cluster.routing.allocation.disk.threshold_enabled: "false"
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    ports:
      - 127.0.0.1:${ELASTICSEARCH_PORT:-9200}:9200
    volumes:
      - indices:/usr/share/elasticsearch/data
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://localhost:9200/_cluster/health?wait_for_status=yellow&timeout=1s"]
      interval: 5s
      start_period: 180s

  labelkin:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    init: true
    depends_on:
      elasticsearch:
        condition: service_healthy
    environment: # Each is passed on only if it is set.
      - LABELKIN_TOKEN
      - LABELKIN_API_KEY
      - LABELKIN_USERNAME
      - LABELKIN_PASSWORD
    ports:
      - 127.0.0.1:${LABELKIN_PORT:-8470}:8470
    volumes:
      - collections:/data
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  indices:
  collections:
