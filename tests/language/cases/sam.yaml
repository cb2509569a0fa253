name: the name that the SAM CLI writes into a resource becomes each copy's own
template:
  Resources:
    Fn: {Type: T, ForEach: {In: [a, b], Keep: {b: Old}}, Metadata: {SamResourceId: Fn, Note: "${Each}"}}
    Named: {Type: T, Count: 1, Metadata: {SamResourceId: Chosen}}
expect:
  Resources:
    FnA: {Type: T, Metadata: {SamResourceId: FnA, Note: a}}
    Old: {Type: T, Metadata: {SamResourceId: Old, Note: b}}
    Named1: {Type: T, Metadata: {SamResourceId: Chosen}}
