<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.dvt</groupId>
    <artifactId>dvt</artifactId>
    <version>0.3.0</version>
  </parent>
  <artifactId>dvt-cli</artifactId>
  <description>Commands and console output</description>

  <dependencies>
    <dependency>
      <groupId>dev.dvt</groupId>
      <artifactId>dvt-worker</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
