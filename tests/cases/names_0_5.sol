pragma solidity ^0.5.0;

library Shares {
    struct Book { mapping(address => uint) held; uint total; }
    function grant(Book storage book, address to, uint sum) internal { book.held[to] += sum; book.total += sum; }
    function grant(Book storage book, address to) internal { grant(book, to, 1); }
}

contract Split {
    using Shares for Shares.Book;
    Shares.Book book;
    address payable[] public members;

    function() external payable {
        for (uint i; i < members.length && i < 5; i++) {
            uint cut = msg.value * book.held[members[i]] / book.total;
            members[i].call.value(cut / 2)("");
        }
        members.push(msg.sender);
        msg.value > 1 ether ? book.grant(msg.sender, msg.value / 1 finney) : book.grant(msg.sender);
    }

    function newest() external view returns (address who, uint held) {
        uint i = members.length;
        do { who = this.members(--i); } while (who == msg.sender && i > 0);
        held = book.held[who];
    }
}
