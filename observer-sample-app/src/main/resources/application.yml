server:
  address: 127.0.0.1
spring:
  datasource:
    url: jdbc:sqlite:shop.db?journal_mode=WAL&foreign_keys=on
  flyway:
    locations: classpath:db/migration/{vendor}
  mvc:
    problemdetails:
      enabled: true
observer:
  tables: [orders, products]
