<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <!-- No parent: the Quarkus platform would change the versions of Spark's libraries. -->
  <groupId>dev.freshet</groupId>
  <artifactId>freshet-spark-peer</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <description>The class path of the Spark peer, which runs from its source file.</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <version>4.3.0</version>
    </dependency>
  </dependencies>
</project>
