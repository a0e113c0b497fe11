<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="kasmstar" tests="3" failures="1" errors="0" time="0.028">
  <testsuite name="shop.star" file="shop.star" tests="3" failures="1" errors="0" time="0.028" skipped="1">
    <testcase name="shop.flaky" classname="shop" time="0.009">
      <flakyFailure type="app-failed" message="shop.star:7: expect(False): the value is False">
        <stackTrace>shop.star:7: expect(False): the value is False&#xA;evidence: out/shop.flaky/attempts/1</stackTrace>
      </flakyFailure>
      <system-out>attempt 1 of 2 was app-failed: shop.star:7: expect(False): the value is False</system-out>
    </testcase>
    <testcase name="shop.refund" classname="shop" time="0.010">
      <failure type="app-failed" message="shop.star:11: fail(&#34;no refunds&#34;)">shop.star:11: fail(&#34;no refunds&#34;)&#xA;  &gt; test(lambda: fail(&#34;no refunds&#34;), name = &#34;refund&#34;)</failure>
    </testcase>
    <testcase name="shop.coupon" classname="shop" time="0.009">
      <skipped message="failed as expected: not built"></skipped>
    </testcase>
  </testsuite>
</testsuites>
