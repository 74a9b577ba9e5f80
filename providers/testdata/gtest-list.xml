<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="4" name="AllTests">
  <testsuite name="Shelf" tests="4">
    <testcase name="Lends" file="g.cc" line="2" />
    <testcase name="Renews" file="g.cc" line="3" />
    <testcase name="AsksTheServer" file="g.cc" line="4" />
    <testcase name="DISABLED_Reserves" file="g.cc" line="5" />
  </testsuite>
</testsuites>
