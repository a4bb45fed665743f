<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-kreel-trace">
    <comment>kreel trace</comment>
    <icon name="kreel"/>
    <glob pattern="*.kreel"/>
    <magic priority="80">
      <match type="string" offset="0" value="\x89KREEL\r\n"/>
    </magic>
  </mime-type>
</mime-info>
