<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="kasmstar" tests="4" failures="1" errors="0" time="3.421">
  <testsuite name="shop.star" file="shop.star" tests="4" failures="1" errors="0" time="3.421" skipped="1">
    <testcase name="shop.test_pay" classname="shop" time="1.595"></testcase>
    <testcase name="shop.test_refund" classname="shop" time="1.790">
      <failure type="app-failed" message="shop.star:16: click(&#34;Refund&#34;, timeout = 0.1): timed out after 100ms; nothing was sent to the app; wanted: one visible, enabled match for by.name(&#34;Refund&#34;); seen: no match">shop.star:16: click(&#34;Refund&#34;, timeout = 0.1): timed out after 100ms; nothing was sent to the app&#xA;  &gt; click(&#34;Refund&#34;, timeout = 0.1)&#xA;  wanted: one visible, enabled match for by.name(&#34;Refund&#34;)&#xA;  seen:   no match&#xA;  tried:  4 x no match (0.0s-0.1s)&#xA;  evidence: out/shop.test_refund/screenshots/99-failure.png, out/shop.test_refund/failure-tree.txt</failure>
      <system-out>[[ATTACHMENT|out/shop.test_refund/screenshots/99-failure.png]]</system-out>
    </testcase>
    <testcase name="shop.flaky" classname="shop" time="0.019">
      <flakyFailure type="app-failed" message="shop.star:22: expect(False): the value is False">
        <stackTrace>shop.star:22: expect(False): the value is False&#xA;evidence: out/shop.flaky/attempts/1</stackTrace>
      </flakyFailure>
      <system-out>attempt 1 of 2 was app-failed: shop.star:22: expect(False): the value is False</system-out>
    </testcase>
    <testcase name="shop.coupon" classname="shop" time="0.017">
      <skipped message="failed as expected: not built"></skipped>
    </testcase>
  </testsuite>
</testsuites>
