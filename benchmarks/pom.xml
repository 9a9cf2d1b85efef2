<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.rackmedic</groupId>
    <artifactId>rackmedic</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>rackmedic-benchmarks</artifactId>

  <!-- Every build compiles and lints the benchmarks. Only the bin/benchmark scripts run them. -->
  <dependencies>
    <dependency>
      <groupId>io.rackmedic</groupId>
      <artifactId>rackmedic-app</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.rackmedic</groupId>
      <artifactId>rackmedic-app</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.microsoft.playwright</groupId>
      <artifactId>playwright</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
