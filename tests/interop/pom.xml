<?xml version="1.0" encoding="UTF-8"?>
<!-- The library that Druid and Pinot use, which the tests exchange sketches with. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>sketchdb</groupId>
  <artifactId>test-datasketches</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.datasketches</groupId>
      <artifactId>datasketches-java</artifactId>
      <version>6.2.0</version>
    </dependency>
  </dependencies>
</project>
