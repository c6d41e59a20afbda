<!-- Makes Quarkus look for beans in this jar. -->
<beans/>
