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
  <artifactId>rackmedic-agent</artifactId>

  <dependencies>
    <dependency>
      <groupId>io.rackmedic</groupId>
      <artifactId>rackmedic-runtime</artifactId>
    </dependency>
    <dependency>
      <groupId>io.rackmedic</groupId>
      <artifactId>rackmedic-cli</artifactId>
    </dependency>
    <dependency>
      <groupId>io.vertx</groupId>
      <artifactId>vertx-core</artifactId>
      <!-- Vert.x works with either Jackson, and the agent's package need not carry both. -->
      <exclusions>
        <exclusion>
          <groupId>tools.jackson.core</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- Vert.x's wrapper of a trust manager logs through SLF4J, which it does not declare. -->
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-jdk14</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- The agent runs from this jar. An open jar's index stays on the heap, and the collector's are large. -->
          <archive>
            <manifest>
              <mainClass>io.rackmedic.cli.Main</mainClass>
              <addClasspath>true</addClasspath>
            </manifest>
          </archive>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
