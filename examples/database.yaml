AWSTemplateFormatVersion: "2010-09-09"
Transform: CountMacro
Description: More databases beside one that is already live, in the default VPC.
Metadata:
  cfn-lint: {config: {ignore_checks: [W2001]}}  # Once expanded, a parameter that only loops read looks unused.

Parameters:
  DatabaseCount:
    Type: Number
    Default: 2
    MinValue: 1

Resources:
  # This was a plain resource named Database. "Count: 2" would rename it Database1, and so delete it.
  # With Keep, the copies are Database, Database2, ...
  Database:
    Type: AWS::RDS::DBInstance
    ForEach:
      Count: !Ref DatabaseCount
      Keep: Database
    DeletionPolicy: Snapshot
    UpdateReplacePolicy: Snapshot
    Properties:
      Engine: postgres
      DBInstanceClass: db.t4g.micro
      AllocatedStorage: "20"
      StorageEncrypted: true
      PubliclyAccessible: false
      MasterUsername: postgres
      ManageMasterUserPassword: true

Outputs:
  Endpoint:  # Unchanged: outside a loop, the bare name is the copy that kept it.
    Value: !GetAtt Database.Endpoint.Address
  AllEndpoints:
    Value: !Join [",", !GetAtt Database(*).Endpoint.Address]
