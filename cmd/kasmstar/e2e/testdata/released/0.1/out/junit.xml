<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="kasmstar" tests="2" failures="1" errors="0" time="11.090">
  <testsuite name="shop.star" file="shop.star" tests="2" failures="1" errors="0" time="11.090" skipped="0">
    <testcase name="shop.test_pay" classname="shop" time="5.321"></testcase>
    <testcase name="shop.test_refund" classname="shop" time="5.769">
      <failure type="app-failed" message="shop.star:16: click(&#34;Refund&#34;, timeout = 0.1): timed out after 100ms; nothing was sent to the app; wanted: one visible, enabled match for by.name(&#34;Refund&#34;); seen: no match">shop.star:16: click(&#34;Refund&#34;, timeout = 0.1): timed out after 100ms; nothing was sent to the app&#xA;  &gt; click(&#34;Refund&#34;, timeout = 0.1)&#xA;  wanted: one visible, enabled match for by.name(&#34;Refund&#34;)&#xA;  seen:   no match&#xA;  tried:  2 x no match (0.1s-0.1s)&#xA;  evidence: out/shop.test_refund/screenshots/99-failure.png, out/shop.test_refund/failure-tree.txt</failure>
      <system-out>[[ATTACHMENT|out/shop.test_refund/screenshots/99-failure.png]]</system-out>
    </testcase>
  </testsuite>
</testsuites>
