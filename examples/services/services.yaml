# One record for each service. Fields in template.yaml says what a record may hold.
orders:
  Memory: 512
  Table: true
  Stages:
    prod: {Memory: 1024, MostAge: 60}
payments:
  Timeout: 30
  Table: true
  Env: {PROVIDER: sandbox}
  Stages:
    prod: {MostAge: 60, Env: {PROVIDER: live}}
search:
  Memory: 1024
  Stages:
    dev: {Memory: 512}
accounts:
  Table: true
emails:
  Env: {SENDER: shop@example.com}
reports:
  Timeout: 120
  MostAge: 3600
