server:
  address: 127.0.0.1
spring:
  datasource:
    # Without IMMEDIATE, a transaction that reads and then writes, as Flyway's does, fails at once if another has written.
    url: jdbc:sqlite:${shop.file:shop.db}?journal_mode=WAL&foreign_keys=on&busy_timeout=10000&transaction_mode=IMMEDIATE
  flyway:
    locations: classpath:db/migration/{vendor}
  jackson:
    deserialization:
      accept-float-as-int: false
management:
  endpoints:
    web:
      exposure:
        include: [health, metrics, observer]
  endpoint:
    health:
      show-details: always
observer:
  tables: [orders, products]
