"""Why CloudFormation would refuse an update, or roll it back."""
