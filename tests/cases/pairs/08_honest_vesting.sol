pragma solidity ^0.4.24;

contract TripleRoiPlans {
    struct Investment {
        address investor;
        uint profit;
        uint payoutAt;
    }

    Investment[] public investments;
    uint[3] public terms = [uint(180 days), 360 days, 720 days];
    uint[3] public roi = [uint(20), 30, 50];

    function invest(address referral) public payable {
        require(msg.value >= 50 finney && referral != address(0));
        for (uint plan = 0; plan < 3; plan++) {
            investments.push(Investment(referral, msg.value * roi[plan] / 100, now + terms[plan]));
        }
    }

    function payout(uint id) public {
        Investment memory v = investments[id];
        require(v.investor == msg.sender && now >= v.payoutAt);
        delete investments[id];
        v.investor.transfer(v.profit);
    }
}
