# One record for each service. Fields in template.yaml says what a record may hold.
# Under dev and prod stand the fields that differ in that stage.
orders:
  Memory: 512
  Table: true
  prod: {Memory: 1024, MostAge: 60}
payments:
  Timeout: 30
  Table: true
  Env: {PROVIDER: sandbox}
  prod: {MostAge: 60, Env: {PROVIDER: live}}
search:
  Memory: 1024
  dev: {Memory: 512}
accounts:
  Table: true
emails:
  Env: {SENDER: shop@example.com}
reports:
  Timeout: 120
  MostAge: 3600
