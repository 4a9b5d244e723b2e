<configuration>
  <!-- The shop's standard output carries its answers, so the log goes to standard error. -->
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %level %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="compatibility" level="info"/>
  <logger name="dev.observer" level="info"/>
  <root level="warn">
    <appender-ref ref="console"/>
  </root>
</configuration>
