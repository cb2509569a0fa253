AWSTemplateFormatVersion: "2010-09-09"
Description: Registers one shared function as CountMacro in every account of an organization, and in those that join later.

Parameters:
  FunctionAccountId:
    Type: String
    AllowedPattern: "[0-9]{12}"
    Description: The account in which count-macro install ran, with OrganizationId and FunctionName set.
  FunctionName:
    Type: String
    Default: count-macro
    Description: The FunctionName that count-macro install was given.
  Regions:
    Type: CommaDelimitedList
    Description: The regions that count-macro install was given.
  OrganizationalUnitIds:
    Type: CommaDelimitedList
    Description: The organization's root, such as r-a1b2, or some of its units.
  CallAs:
    Type: String
    Default: SELF
    AllowedValues: [SELF, DELEGATED_ADMIN]
    Description: SELF in the management account, and DELEGATED_ADMIN in an account that administers StackSets for it.

Resources:
  Registrations:
    Type: AWS::CloudFormation::StackSet
    Properties:
      StackSetName: count-macro-registration
      PermissionModel: SERVICE_MANAGED
      CallAs: !Ref CallAs
      AutoDeployment: {Enabled: true, RetainStacksOnAccountRemoval: false}
      StackInstancesGroup:
        - Regions: !Ref Regions
          DeploymentTargets:
            OrganizationalUnitIds: !Ref OrganizationalUnitIds
            # The function's own account has the macro already.
            AccountFilterType: DIFFERENCE
            Accounts: [!Ref FunctionAccountId]
      Parameters:
        - {ParameterKey: FunctionAccountId, ParameterValue: !Ref FunctionAccountId}
        - {ParameterKey: FunctionName, ParameterValue: !Ref FunctionName}
      TemplateBody: |
        Parameters:
          FunctionAccountId: {Type: String}
          FunctionName: {Type: String}
        Resources:
          Macro:
            Type: AWS::CloudFormation::Macro
            Properties:
              Name: CountMacro
              FunctionName: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${FunctionAccountId}:function:${FunctionName}
