"""What the commands tell a user: findings, with secrets concealed and a template's text escaped."""
