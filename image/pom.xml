<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.freshet</groupId>
  <artifactId>freshet-image</artifactId>
  <version>0.1.0</version>
  <description>Packs what ./images has staged, the launcher and one application, on a Java runtime.</description>

  <build>
    <plugins>
      <plugin>
        <groupId>com.google.cloud.tools</groupId>
        <artifactId>jib-maven-plugin</artifactId>
        <version>3.5.2</version>
        <configuration>
          <from>
            <image>eclipse-temurin:21-jre</image>
          </from>
          <to>
            <image>${image.prefix}-${image.name}:${project.version}</image>
          </to>
          <container>
            <entrypoint>/opt/freshet/freshet</entrypoint>
            <user>1000:1000</user>
          </container>
          <extraDirectories>
            <paths>${project.basedir}/../target/images/root</paths>
            <permissions>
              <permission>
                <file>/opt/freshet/freshet</file>
                <mode>755</mode>
              </permission>
            </permissions>
          </extraDirectories>
          <outputPaths>
            <tar>${project.basedir}/../target/images/${image.name}.tar</tar>
          </outputPaths>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
