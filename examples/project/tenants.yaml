# One line for each tenant. A tenant is in every stage, unless it has Stages.
alder: {}
ash: {}
aspen: {}
beech: {}
birch: {}
cedar: {Backlog: 1000}
cherry: {}
cypress: {}
elm: {}
fir: {}
hazel: {}
holly: {}
juniper: {}
larch: {}
laurel: {}
linden: {}
maple: {}
oak: {}
oak-labs: {Stages: [dev, staging]}
olive: {}
pine: {}
poplar: {}
redwood: {Backlog: 1000}
rowan: {}
sequoia: {Stages: [prod], Backlog: 5000}
spruce: {}
sycamore: {}
walnut: {}
willow: {}
yew: {}
