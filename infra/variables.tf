# Where and how the function runs. The server's own settings are in settings.tf.

variable "project_id" {
  description = "The Google Cloud project to deploy to."
  type        = string

  validation {
    condition     = can(regex("^[a-z][a-z0-9-]{4,28}[a-z0-9]$", var.project_id))
    error_message = "project_id must be a project's ID, not its name or number."
  }
}

variable "region" {
  description = "The region of the function, its images and its secrets."
  type        = string
  default     = "us-central1"

  validation {
    condition     = can(regex("^[a-z]+-[a-z]+[0-9]+$", var.region))
    error_message = "region must be a region such as europe-west1, not a zone."
  }
}

variable "invocation" {
  description = "Who reaches the function: anyone, with Cloud Run's IAM check off (public) or through an allUsers binding (all-users); or only the invokers (iam)."
  type        = string
  default     = "public"

  validation {
    condition     = contains(["public", "all-users", "iam"], var.invocation)
    error_message = "invocation must be public, all-users or iam."
  }

  validation {
    condition     = var.invocation != "iam" || var.oauth_client_id == null || var.public_url != null
    error_message = "A browser cannot pass Cloud Run's IAM check, so sign-in with invocation = \"iam\" needs a gateway in front, named by public_url."
  }
}

variable "invokers" {
  description = "IAM members that may call the function when invocation is iam."
  type        = set(string)
  default     = []

  validation {
    condition     = alltrue([for member in var.invokers : can(regex("^(user|group|serviceAccount|domain|principal|principalSet):\\S+$", member))])
    error_message = "Each of invokers must be an IAM member such as user:ana@example.com."
  }

  validation {
    condition     = length(var.invokers) == 0 || var.invocation == "iam"
    error_message = "invokers restricts nothing unless invocation is iam."
  }
}

variable "max_instances" {
  description = "The most instances that run at once, which bounds the bill."
  type        = number
  default     = 3

  validation {
    condition     = contains(range(1, 101), var.max_instances)
    error_message = "max_instances must be a whole number from 1 to 100."
  }
}

variable "concurrency" {
  description = "The most requests that one instance serves at once."
  type        = number
  default     = 40

  validation {
    condition     = contains(range(1, 1001), var.concurrency)
    error_message = "concurrency must be a whole number from 1 to 1000."
  }
}

variable "memory_gib" {
  description = "Memory of an instance, in GiB."
  type        = number
  default     = 1

  validation {
    condition     = contains([1, 2, 3, 4], var.memory_gib)
    error_message = "memory_gib must be 1, 2, 3 or 4: the server admits 640 MiB of work at once, and Cloud Run allows 4 GiB with one CPU."
  }
}

variable "trigger" {
  description = "Deploy each push to this branch of a repository that is linked to Cloud Build."
  type = object({
    repository = string
    branch     = optional(string, "main")
  })
  default = null

  validation {
    condition     = var.trigger == null ? true : can(regex("^projects/[^/]+/locations/[^/]+/connections/[^/]+/repositories/[^/]+$", var.trigger.repository))
    error_message = "trigger.repository must read projects/P/locations/L/connections/C/repositories/R."
  }

  validation {
    condition     = var.trigger == null ? true : can(regex("^[\\w./-]+$", var.trigger.branch))
    error_message = "trigger.branch must be one branch's name, not a pattern."
  }
}

variable "alert_emails" {
  description = "Addresses to alert on errors and quota refusals."
  type        = set(string)
  default     = []

  validation {
    condition     = alltrue([for address in var.alert_emails : can(regex("^[^@,\\s]+@[^@,\\s]+$", address))])
    error_message = "Each of alert_emails must be one email address."
  }
}
