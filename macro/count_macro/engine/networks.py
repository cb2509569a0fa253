"""The arithmetic of `Fn::Cidr`."""

from ipaddress import ip_network
from itertools import islice

from .diagnostics import Fault, show


def cut(block: str, count: int, host_bits: int) -> list[str]:
    try:
        network = ip_network(block, strict=False)
    except ValueError:
        raise Fault(f"{show(block)} is not a CIDR block.", "Give one such as 10.0.0.0/16.") from None
    spare_bits = network.max_prefixlen - network.prefixlen - host_bits
    if not (1 <= count <= 256 and host_bits >= 0 and spare_bits >= 0 and count <= 2**spare_bits):
        raise Fault(
            f"Fn::Cidr cannot cut {show(count)} blocks of {show(host_bits)} host bits from {show(block)}.",
            "Ask for 1 to 256 blocks that fit.",
        )
    return [str(subnet) for subnet in islice(network.subnets(spare_bits), count)]
