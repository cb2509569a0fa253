"""The `count-macro` command. boto3 and cfn-lint are slow to import, so they are imported only where they are used."""
