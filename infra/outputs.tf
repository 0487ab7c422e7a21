output "mcp_url" {
  description = "The URL to give to MCP clients."
  value       = "${local.url}/mcp"
}

output "oauth_redirect_uri" {
  description = "The redirect URI to list in the OAuth client that sign-in uses."
  value       = "${local.url}/oauth/callback"
}

output "image" {
  description = "The name, without a tag, under which builds are stored."
  value       = local.image
}

output "source_bucket" {
  description = "The bucket that scripts/deploy.sh uploads to."
  value       = google_storage_bucket.source.name
}

output "build_service_account" {
  description = "The account that builds run as, by its full resource name."
  value       = google_service_account.build.id
}
