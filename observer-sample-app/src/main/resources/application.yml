server:
  address: 127.0.0.1
spring:
  datasource:
    url: jdbc:sqlite:shop.db?journal_mode=WAL&foreign_keys=on&busy_timeout=10000
  flyway:
    locations: classpath:db/migration/{vendor}
  mvc:
    problemdetails:
      enabled: true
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
