FROM python:3.14-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY engine engine
COPY bot bot
RUN python -m venv /opt/tenfoot \
    && /opt/tenfoot/bin/pip install --no-cache-dir --constraint constraints.txt '.[postgres]'

FROM python:3.14-slim
RUN useradd --system --uid 10001 tenfoot && install -d -o tenfoot -m 700 /data
COPY --from=build /opt/tenfoot /opt/tenfoot
ENV PATH=/opt/tenfoot/bin:$PATH DATABASE_URL=sqlite:////data/tenfoot.db HEALTH_FILE=/tmp/healthy
USER tenfoot
WORKDIR /data
VOLUME /data
# The bot touches this file every 15 seconds while Discord and the database both answer.
HEALTHCHECK --start-period=60s CMD find "$HEALTH_FILE" -mmin -1 | grep -q .
CMD ["tenfoot", "run"]
