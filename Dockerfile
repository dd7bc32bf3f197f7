FROM python:3.11-slim

COPY . /source/
RUN pip install --no-cache-dir --constraint /source/requirements.lock "/source[s3]" \
    && useradd --create-home wsdweb \
    && install -d -o wsdweb /data

USER wsdweb
WORKDIR /data
ENV WSDWEB_DATA_DIR=/data HF_HOME=/data/models PYTHONUNBUFFERED=1
EXPOSE 8000
CMD ["wsdweb", "serve", "--host", "0.0.0.0"]
