x-wsdweb: &wsdweb
  build: .
  restart: unless-stopped
  init: true
  env_file:
    - { path: .env, required: false }
  environment:
    DATABASE_URL: postgres://wsdweb@postgres/wsdweb
    # Apart from the URL, where a password with / or # would be misread.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?put one in .env, as docs/deployment.md shows}
    REDIS_URL: redis://redis:6379/0
    WSDWEB_URL: ${WSDWEB_URL:-}
    WSDWEB_PUBLISHED_ON: ${WSDWEB_BIND:-127.0.0.1}
  volumes:
    - files:/data

services:
  web:
    <<: *wsdweb
    command: wsdweb serve --host 0.0.0.0 --workers 0
    ports:
      - ${WSDWEB_BIND:-127.0.0.1}:8000:8000
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/ready/')"]
      interval: 10s
      start_period: 60s

  worker:
    <<: *wsdweb
    command: celery -A wsdweb worker
    depends_on:
      web: { condition: service_healthy } # it migrates the database
    healthcheck:
      test: [CMD, wsdweb, check_worker]
      interval: 30s
      start_period: 30s

  # Neither of these has a published port: only the two services above reach them.
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: wsdweb
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, wsdweb]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  files:
  postgres:
  redis:
