pragma solidity ^0.8.19;

type Price is uint128;
using {doubled} for Price global;
error TooLittle(uint given, uint least);
uint constant LEAST = 1 gwei;

function doubled(Price price) pure returns (Price) { return Price.wrap(Price.unwrap(price) * 2); }

abstract contract Left { function step(uint v) internal virtual returns (uint) { return v + 1; } }
abstract contract Middle is Left { function step(uint v) internal virtual override returns (uint) { return super.step(v) * 2; } }
abstract contract Right is Left { function step(uint v) internal virtual override returns (uint) { return super.step(v) ** 1 ** 3; } }

contract Throne is Middle, Right {
    Price price = Price.wrap(uint128(LEAST));
    address payable king = payable(msg.sender);
    mapping(address who => uint count) private reigns;

    function step(uint v) internal override(Middle, Right) returns (uint) { return super.step(v); }
    function note(address who) private { unchecked { reigns[who] = step(reigns[who]) % type(uint16).max; } }
    function note(bool twice) private { if (twice) note(msg.sender); }

    function claim(bytes calldata words) external payable returns (uint count, bytes4 head) {
        uint least = Price.unwrap(price);
        if (msg.value < least) revert TooLittle({least: least, given: msg.value});
        (bool ok, ) = king.call{value: msg.value}("");
        if (!ok) revert("unpaid");
        (king, price) = (payable(msg.sender), price.doubled());
        note(words.length > 4);
        return (reigns[king], bytes4(words[:4]));
    }
}
