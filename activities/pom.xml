<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.dvt</groupId>
    <artifactId>dvt</artifactId>
    <version>0.3.0</version>
  </parent>
  <artifactId>dvt-activities</artifactId>
  <description>The steps of a run and of a model, each a thin call into the modules below</description>

  <dependencies>
    <dependency>
      <groupId>dev.dvt</groupId>
      <artifactId>dvt-project</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.dvt</groupId>
      <artifactId>dvt-workflows</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
