<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.dvt</groupId>
    <artifactId>dvt</artifactId>
    <version>0.3.0</version>
  </parent>
  <artifactId>dvt-worker</artifactId>
  <description>Temporal wiring</description>

  <dependencies>
    <dependency>
      <groupId>dev.dvt</groupId>
      <artifactId>dvt-activities</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.temporal</groupId>
      <artifactId>temporal-test-server</artifactId>
      <version>${temporal.version}</version>
    </dependency>
  </dependencies>
</project>
