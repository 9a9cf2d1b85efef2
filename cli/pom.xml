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
  <artifactId>rackmedic-cli</artifactId>

  <dependencies>
    <dependency>
      <groupId>io.rackmedic</groupId>
      <artifactId>rackmedic-runtime</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.dataformat</groupId>
      <artifactId>jackson-dataformat-csv</artifactId>
    </dependency>
  </dependencies>
</project>
