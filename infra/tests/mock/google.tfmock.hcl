mock_data "google_project" {
  defaults = {
    number = "123456"
  }
}

mock_resource "google_service_account" {
  defaults = {
    id     = "projects/acme-mail/serviceAccounts/gmail-mcp-build@acme-mail.iam.gserviceaccount.com"
    name   = "projects/acme-mail/serviceAccounts/gmail-mcp-build@acme-mail.iam.gserviceaccount.com"
    member = "serviceAccount:gmail-mcp-build@acme-mail.iam.gserviceaccount.com"
  }
}
