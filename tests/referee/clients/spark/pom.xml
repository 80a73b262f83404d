<!-- The jars of Spark on YARN. Only used to resolve a class path: see ../run. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>headroom</groupId><artifactId>spark-oracle</artifactId><version>1</version>
  <build>
    <plugins>
      <plugin><artifactId>maven-dependency-plugin</artifactId><version>3.11.0</version></plugin>
    </plugins>
  </build>
  <dependencies>
    <dependency><groupId>org.apache.spark</groupId><artifactId>spark-yarn_2.13</artifactId><version>4.3.0</version></dependency>
  </dependencies>
</project>
