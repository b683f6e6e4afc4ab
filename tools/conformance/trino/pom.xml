<!-- Names the jars that Judge.java runs with. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>pipelint</groupId>
  <artifactId>trino-judge</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>io.trino</groupId>
      <artifactId>trino-parser</artifactId>
      <version>484</version>
    </dependency>
  </dependencies>
</project>
