package dev.observer.examples;

import org.springframework.boot.SpringBootConfiguration;
import org.springframework.context.annotation.PropertySource;

/** Stands for the reader's application, which gives the examples their tables. */
@SpringBootConfiguration
@PropertySource("classpath:examples/application.properties")
class ExampleApplication {}
