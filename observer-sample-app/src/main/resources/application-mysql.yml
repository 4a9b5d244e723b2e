# For MariaDB, give a URL that starts with jdbc:mariadb:. docs/mysql.md has the server's settings and the grants.
spring:
  datasource:
    url: ${SHOP_DATABASE_URL:jdbc:mysql://127.0.0.1/shop}
  flyway:
    locations: classpath:db/migration/mysql
