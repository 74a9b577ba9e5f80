<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="4" failures="1" disabled="1" errors="0" time="0" timestamp="2027-01-02T14:23:07.615" name="AllTests">
  <testsuite name="Shelf" tests="4" failures="1" disabled="1" skipped="1" errors="0" time="0" timestamp="2027-01-02T14:23:07.615">
    <testcase name="Lends" file="g.cc" line="2" status="run" result="completed" time="0" timestamp="2027-01-02T14:23:07.615" classname="Shelf" />
    <testcase name="Renews" file="g.cc" line="3" status="run" result="completed" time="0" timestamp="2027-01-02T14:23:07.615" classname="Shelf">
      <failure message="g.cc:3&#x0A;Expected equality of these values:&#x0A;  2&#x0A;  3" type=""><![CDATA[g.cc:3
Expected equality of these values:
  2
  3]]></failure>
    </testcase>
    <testcase name="AsksTheServer" file="g.cc" line="4" status="run" result="skipped" time="0" timestamp="2027-01-02T14:23:07.615" classname="Shelf">
      <skipped message="g.cc:4&#x0A;needs a server"><![CDATA[g.cc:4
needs a server]]></skipped>
    </testcase>
    <testcase name="DISABLED_Reserves" file="g.cc" line="5" status="notrun" result="suppressed" time="0" timestamp="1970-01-01T00:00:00.000" classname="Shelf" />
  </testsuite>
</testsuites>
